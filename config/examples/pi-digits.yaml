# The binary digits of π have a short program, yet measure as a fair coin: hμ = 1 and E = 0.
name: pi-digits

sweeps:
  pi:
    system: pi_digits.py:binary_digits
    parameters:
      digits: 100000
  logistic:
    system: logistic_map
    parameters:
      r: {start: 3.4, stop: 4.0, step: 0.002}
    settings: {symbols: 1e6}

figures:
  among-the-maps: {kind: panel, sweeps: logistic, overlay: [pi]}
