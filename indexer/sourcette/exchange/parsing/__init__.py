"""Reading other tools' files, which may be very large, damaged or from another machine."""
