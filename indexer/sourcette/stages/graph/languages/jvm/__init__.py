"""What Java and Kotlin share: packages and imports, and one resolver that sees both.

The types of a call's arguments choose its overload; where one is not known, each overload that may
fit is a possible reference. An extension is certain only if the file sees it and the receiver is
known to fit. Types pass through what `libraries` outlines: collections, streams, Kotlin's scope
functions, Mockito and Spring Data.
"""
