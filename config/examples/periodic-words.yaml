# Words of one period share hμ = 0 and E = log2 P, yet differ in how hard they are to synchronise to.
# Slides 59 to 61 of Feldman's "An Introduction to Statistical Complexity" (2008).
name: periodic-words

sweeps:
  words:
    system: periodic_word
    parameters:
      period: {start: 2, stop: 23, step: 1}

figures:
  against-period: {kind: transient_information, sweep: words}
  period-5: {kind: entropy_growth, sweep: words, where: {period: 5}}
