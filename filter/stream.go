package filter

// Stream returns the stream inside a stored chunk. It decodes to the chunk's values in their natural order, even where
// HDF5 had shuffled them, so a reader that runs no other filters needs nothing else.
func Stream(stored []byte) ([]byte, error) {
	_, stream, err := openEnvelope(stored)
	return stream, err
}
