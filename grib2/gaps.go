package grib2

import (
	"bytes"
	"errors"
)

// A message starts with the indicator section and ends with a marker.
const (
	startMarker   = "GRIB"
	editionOctet  = 8
	indicatorSize = 16 // in edition 2; every edition 1 message is longer too
	endMarker     = "7777"
	endSize       = 4
)

// statedSize returns the length of a message, as the indicator section of an edition gives it.
func statedSize(indicator octets, edition int) int64 {
	if edition == 1 {
		return int64(indicator.unsigned(5, 3))
	}
	return int64(indicator.unsigned(9, 8))
}

func isEdition(number byte) bool { return number == 1 || number == 2 }

// indexMessage returns where the first message starts, or might if data went on, or -1.
func indexMessage(data []byte) int {
	for from := 0; ; {
		found := bytes.Index(data[from:], []byte(startMarker))
		if found < 0 {
			return -1
		}
		at := from + found
		if at+editionOctet > len(data) || isEdition(data[at+editionOctet-1]) {
			return at
		}
		from = at + 1
	}
}

// findMessage returns where the next message starts, or the size of the file.
//
// It passes over stray bytes. But a message whose first bytes are damaged would vanish among them without a word, so
// it also returns an error if the gap holds one.
func (p *parser) findMessage(start int64) (next int64, fault error) {
	var scratch []byte
	size := int64(indicatorSize) // enough for the usual case, in which there is no gap
	for offset := start; ; size = max(2*size, windowSize) {
		const largestRead = 1 << 20
		size = min(size, largestRead, p.Size-offset)
		piece, err := p.peek(offset, size)
		if err != nil {
			return p.Size, p.fault(offset, err)
		}
		// Unless the file ends here, the last bytes are looked at again with those that follow them.
		last := offset+size == p.Size
		gap := len(piece)
		if !last {
			gap -= indicatorSize - 1
		}
		at := indexMessage(piece)
		found := at >= 0 && at < gap
		if found {
			gap = at
		}
		if fault == nil {
			fault = p.checkGap(offset, piece, gap, start, &scratch)
		}
		switch {
		case found:
			return offset + int64(at), fault
		case last && offset == start && start > 0 && bytes.HasPrefix([]byte(startMarker), piece):
			return p.Size, p.fault(start, errCutShort)
		case last:
			return p.Size, fault
		}
		offset += int64(gap)
	}
}

var errDamagedStart = damaged("it ends in 7777, but does not start with GRIB and edition 1 or 2")

// checkGap looks for damaged messages that start in the first count bytes of a piece, which lies at an offset in a gap.
func (p *parser) checkGap(offset int64, piece []byte, count int, gapStart int64, scratch *[]byte) error {
	// Before the first whole message, even the end of one shows that the head of the file is lost.
	if gapStart == 0 && holdsEndMarker(piece[:count]) {
		return p.fault(0, errDamagedStart)
	}
	for i := 0; i < count && i+indicatorSize <= len(piece); i++ {
		at := offset + int64(i)
		if at != gapStart && !resemblesStart(piece[i:]) {
			continue
		}
		for edition := 1; edition <= 2; edition++ {
			size := statedSize(piece[i:], edition)
			if size <= indicatorSize || size > p.Size-at {
				continue
			}
			marker, err := p.read(span{at + size - endSize, endSize}, scratch)
			if err != nil && !errors.Is(err, ErrDamaged) {
				return p.fault(at, err)
			}
			if string(marker) == endMarker {
				return p.fault(at, errDamagedStart)
			}
		}
	}
	return nil
}

// resemblesStart reports whether at most one of the five bytes is wrong that mark the start of a message.
func resemblesStart(data []byte) bool {
	right := 0
	for i := range len(startMarker) {
		if data[i] == startMarker[i] {
			right++
		}
	}
	if isEdition(data[editionOctet-1]) {
		right++
	}
	return right >= len(startMarker)
}

// holdsEndMarker looks for a 7777 that is not just part of a number in the text of a bulletin header.
func holdsEndMarker(gap []byte) bool {
	const headerText = 8 // a header has at least this much text before a number of four digits ends
	const startOfHeading, endOfText = 1, 3
	at := bytes.LastIndex(gap, []byte(endMarker))
	if at < 0 {
		return false
	}
	binary := func(r rune) bool {
		return r > '~' || r < ' ' && r != '\r' && r != '\n' && r != startOfHeading && r != endOfText
	}
	return bytes.ContainsFunc(gap[max(0, at+endSize-headerText):at], binary)
}
