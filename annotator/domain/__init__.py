"""Records and pure logic. No I/O."""
