package grib2

import (
	"encoding/binary"
	"time"

	"github.com/zeebo/xxh3"
)

// keyReader walks through a section that says what a field is. It blanks each octet that it reads in a copy of the
// section, so that what is left at the end is exactly what no key holds. Those octets then tell fields apart too.
type keyReader struct {
	field   *Field
	product *Product
	section octets
	left    []byte // the section, with zeros for what has been read
	octet   int    // the next one to read
}

// start begins a section at an octet. The octets before it, such as the section's length, count as read.
func (r *keyReader) start(f *Field, section octets, octet int) *keyReader {
	*r = keyReader{field: f, product: &f.Product, section: section, left: append(r.left[:0], section...), octet: 1}
	r.take(octet - 1)
	return r
}

// take marks the next octets as read, and returns the number of the first.
func (r *keyReader) take(size int) (octet int) {
	octet = r.octet
	r.octet += size
	clear(r.left[min(octet-1, len(r.left)):min(r.octet-1, len(r.left))])
	return octet
}

// skip leaves the next octets unread.
func (r *keyReader) skip(size int) { r.octet += size }

// overran reports whether octets past the end of the section were read or skipped.
func (r *keyReader) overran() bool { return r.octet-1 > len(r.section) }

func (r *keyReader) unsigned(size int) int { return r.section.unsigned(r.take(size), size) }

func (r *keyReader) signed(size int) int { return r.section.signed(r.take(size), size) }

func (r *keyReader) date() (time.Time, error) { return r.section.date(r.take(dateSize)) }

// key reads an unsigned number as a key, and returns it.
func (r *keyReader) key(name string, size int) int {
	value := r.unsigned(size)
	r.product.keys.add(name, value)
	return value
}

// keys reads keys of one octet each.
func (r *keyReader) keys(names ...string) {
	for _, name := range names {
		r.key(name, 1)
	}
}

// signedKey reads a signed number, which may be missing, as a key.
func (r *keyReader) signedKey(name string, size int) {
	missing := r.section.missing(r.octet, size)
	value := r.signed(size)
	if missing {
		value = missingKey
	}
	r.product.keys.add(name, value)
}

// scaledKeys reads a scale factor and its scaled value as keys, and returns the number that they stand for.
func (r *keyReader) scaledKeys(factor, value string) float64 {
	number := r.section.scaled(r.octet)
	r.signedKey(factor, 1)
	r.signedKey(value, 4)
	return number
}

// mostUnread is how far into a section unread octets are kept. A hash stands for the rest, which is usually text.
const mostUnread = 1024

// finish keeps the octets of the section that were not read and are not zero.
func (r *keyReader) finish(number int) {
	left := r.left
	if len(left) > mostUnread {
		if rest := left[mostUnread:]; !allZeros(rest) {
			left = binary.BigEndian.AppendUint64(left[:mostUnread], xxh3.Hash(rest))
		}
	}
	for i, value := range left {
		if value != 0 {
			place := octetPlace{section: uint8(number), octet: uint16(i + 1)}
			r.product.unread = append(r.product.unread, unreadOctet{place, value})
		}
	}
}

func allZeros(data []byte) bool {
	for _, value := range data {
		if value != 0 {
			return false
		}
	}
	return true
}
