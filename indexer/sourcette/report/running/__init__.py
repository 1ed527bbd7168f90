"""What `sourcette report` does: find a notebook, run it in a kernel, and write it as a page.

`runner.py` leads. The notebook runs in another process, which `parameters.py` tells about the
index and the project.
"""
