package deflate

// matchRuns is the strategy RunLength, which only repeats the byte before.
func matchRuns(w *blockWriter, src []byte) {
	t := textOf(src)
	for position := 1; position+minMatch <= len(src) && !w.differs; {
		four := t.load32(position - 1)
		if four>>8 != four&0xFFFFFF {
			position++
			continue
		}
		length := t.commonLength(position-1, position, min(maxMatch, len(src)-position))
		w.match(position, length, 1)
		position += length
	}
	w.finish()
}
