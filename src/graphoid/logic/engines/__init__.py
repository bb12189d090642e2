"""The methods that decide whether statements can all be true."""
