"""Times tensorops beside other libraries, and checks every result."""
