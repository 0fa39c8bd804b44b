"""The trusted checker. Only `checker.check` turns a certificate into a theorem."""
