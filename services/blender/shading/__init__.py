"""Node trees as plain values, and what they mean as a surface."""
