// DEFLATE (RFC 1951) with fixed codes only, which is what page.py writes. The browser's own
// decompressor answers later, and printing cannot wait for it.
function inflate(base64) {
  const input = atob(base64);
  let output = new Uint8Array(16 * input.length), size = 0, position = 0;
  const bit = () => (input.charCodeAt(position >> 3) >> (position++ & 7)) & 1;
  const number = (bits) => (bits ? bit() + 2 * number(bits - 1) : 0);
  const code = (bits, start = 0) => (bits ? code(bits - 1, 2 * start + bit()) : start);
  // Lengths and distances come in groups of equal size, each with one more extra bit.
  const grouped = (symbol, group) => {
    const extra = Math.max(Math.floor(symbol / group) - 1, 0);
    return extra ? ((group + (symbol % group)) << extra) + number(extra) : symbol;
  };
  const symbol = () => {
    let read = code(7);
    if (read < 24) return 256 + read;
    read = code(1, read);
    return read < 192 ? read - 48 : read < 200 ? read + 88 : code(1, read) - 256;
  };
  const write = (byte) => {
    if (size === output.length) {
      const written = output;
      (output = new Uint8Array(2 * size)).set(written);
    }
    output[size++] = byte;
  };
  for (let last = 0; !last && position < 8 * input.length; ) {
    last = bit();
    if (number(2) === 0) {
      position = (position + 7) & ~7;
      let length = number(16);
      for (position += 16; length--; ) write(number(8));
      continue;
    }
    for (let next; (next = symbol()) !== 256; ) {
      if (next < 256) write(next);
      else {
        let length = next === 285 ? 258 : 3 + grouped(next - 257, 4);
        for (const distance = 1 + grouped(code(5), 2); length--; ) write(output[size - distance]);
      }
    }
  }
  return new TextDecoder().decode(output.subarray(0, size));
}
