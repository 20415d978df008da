"""Bytes on their way in and out: decoding, archives, XML, and writing without loss."""
