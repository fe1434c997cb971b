"""What every other package needs: errors, compiled kernels, random bits, validation, files."""
