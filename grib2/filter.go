package grib2

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Filter lists the accepted values of some of [Field.Keys]. Numbers and their texts are alike.
type Filter map[string][]any

// Select returns the fields that a filter accepts. It is an error, which says what the fields have instead, if there
// are none.
func Select(fields []*Field, filter Filter) ([]*Field, error) {
	if len(filter) == 0 {
		return fields, nil
	}
	var selected []*Field
	present := map[string]map[string]bool{} // the values that each key of the filter has in any field
	for name := range filter {
		present[name] = map[string]bool{}
	}
	for _, field := range fields {
		keys := field.Keys()
		accepted := true
		for name, wanted := range filter {
			value, found := keys[name]
			if found {
				present[name][fmt.Sprint(value)] = true
			}
			matches := func(one any) bool { return keyText(one) == keyText(value) }
			accepted = accepted && found && slices.ContainsFunc(wanted, matches)
		}
		if accepted {
			selected = append(selected, field)
		}
	}
	if selected == nil {
		return nil, fmt.Errorf("no field passes the filter: %s", describePresent(present))
	}
	return selected, nil
}

// keyText writes a number in one way, whether it comes as an int, a float or a text.
func keyText(value any) string {
	text := fmt.Sprint(value)
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(number, 'g', 12, 64)
	}
	return text
}

func describePresent(present map[string]map[string]bool) string {
	const shown = 20
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(present)) {
		values := slices.Sorted(maps.Keys(present[name]))
		if len(values) > shown {
			values = append(values[:shown], "...")
		}
		if len(values) == 0 {
			parts = append(parts, "no field has the key "+name)
		} else {
			parts = append(parts, name+" is one of "+strings.Join(values, ", "))
		}
	}
	return strings.Join(parts, "; ")
}
