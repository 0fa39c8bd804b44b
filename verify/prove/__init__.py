"""Proof search. Untrusted: it returns certificates, which only the kernel can accept."""
