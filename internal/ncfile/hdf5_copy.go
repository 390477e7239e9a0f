package ncfile

// HasCopyableChunks reports whether [HDF5Writer.CopyChunk] can take chunks from the variable.
func (v *Variable) HasCopyableChunks() bool {
	values, ok := v.Values.(*hdf5Values)
	return ok && values.direct
}

// CopyChunk copies a chunk as it is stored, from a variable with the same chunks and filters in an open file.
// It returns the chunk's size, which is 0 if it was never written.
func (w *HDF5Writer) CopyChunk(to, from *Variable, start []int) (int, error) {
	stored := Borrow(0)
	defer stored.Return()
	skipped, err := from.Values.(*hdf5Values).readStored(start, stored)
	if err != nil || len(stored.Data) == 0 {
		return 0, err
	}
	var s session
	s.writeChunk(w.datasetOf(&s, to), start, skipped, stored.Data)
	return len(stored.Data), s.end()
}
