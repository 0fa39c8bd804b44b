"""The vocabulary that authors write claims in. Each name wraps and unwraps tree nodes."""
