"""The lists of what may need attention: complex, copied, unused and untested code, and packages."""
