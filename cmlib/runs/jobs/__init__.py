"""The programs that the workflow runs, one module for each rule."""
