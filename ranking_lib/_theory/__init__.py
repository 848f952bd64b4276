"""The laws of τ, of the top-K overlap and of the size of an intersection."""
