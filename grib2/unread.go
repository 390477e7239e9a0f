package grib2

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// octetPlace is an octet of a section.
type octetPlace struct {
	section uint8
	octet   uint16
}

func (p octetPlace) compare(other octetPlace) int {
	return cmp.Or(cmp.Compare(p.section, other.section), cmp.Compare(p.octet, other.octet))
}

// unreadOctet is an octet of the headers that no key holds.
type unreadOctet struct {
	octetPlace
	value byte
}

// unreadOctets is those of a field that are not zero, in the order of the message.
type unreadOctets []unreadOctet

func (u unreadOctets) at(place octetPlace) byte {
	if i, found := slices.BinarySearchFunc(u, place, unreadOctet.compare); found {
		return u[i].value
	}
	return 0
}

// blank reports whether every octet is only the mark of a missing value.
func (u unreadOctets) blank() bool {
	return !slices.ContainsFunc(u, func(one unreadOctet) bool { return one.value != 0xff })
}

// text gives each run of octets as its section, its first octet and its bytes in hexadecimal: 2.18_0a03+4.15_ff.
// CF allows all of those characters in the meaning of a flag.
func (u unreadOctets) text() string {
	var text []byte
	for i, one := range u {
		if i > 0 && one.octetPlace == (octetPlace{u[i-1].section, u[i-1].octet + 1}) {
			text = fmt.Appendf(text, "%02x", one.value)
			continue
		}
		if i > 0 {
			text = append(text, '+')
		}
		text = fmt.Appendf(text, "%d.%d_%02x", one.section, one.octet, one.value)
	}
	return string(text)
}

// differingOctets returns the places, in order, at which the fields of any one group have different unread octets.
func differingOctets(groups ...[]*Field) []octetPlace {
	places := map[octetPlace]bool{}
	note := func(a, b unreadOctets) {
		for _, one := range a {
			if b.at(one.octetPlace) != one.value {
				places[one.octetPlace] = true
			}
		}
	}
	for _, fields := range groups {
		first := fields[0].Product.unread
		for _, f := range fields[1:] {
			if !slices.Equal(first, f.Product.unread) {
				note(first, f.Product.unread)
				note(f.Product.unread, first)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(places), octetPlace.compare)
}

// unreadLabel is the label of the unread octets at some places.
func unreadLabel(places []octetPlace) label {
	return label{"otherOctets", func(f *Field) any {
		chosen := make(unreadOctets, len(places))
		for i, place := range places {
			chosen[i] = unreadOctet{place, f.Product.unread.at(place)}
		}
		return chosen.text()
	}}
}

// splittingOctet returns a label for one of the unread octets in which fields at one position differ, or false.
//
// It takes the octet with the fewest different values among all fields. Others may differ too, such as the time at
// which each message was written, but splitting by those would tear every series apart.
func splittingOctet(crowds [][]*Field, all []*Field) (label, bool) {
	places := differingOctets(crowds...)
	if len(places) == 0 {
		return label{}, false
	}
	all = oneOfEachKind(all)
	best, fewest := places[0], len(all)+1
	for _, place := range places {
		values := len(partition(all, func(f *Field) byte { return f.Product.unread.at(place) }))
		if values < fewest {
			best, fewest = place, values
		}
	}
	name := fmt.Sprintf("octet%d_%d_", best.section, best.octet)
	return label{name, func(f *Field) any { return int(f.Product.unread.at(best)) }}, true
}
