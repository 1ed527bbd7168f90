"""What Java and Kotlin share: packages and imports, and one resolver that sees both."""
