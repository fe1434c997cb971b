usage:
  mandatory-flags:
    desc: Install the library first, with `pip install .` in a clone; the rules import it.
    flags: --cores all
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
