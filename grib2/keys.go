package grib2

import "math"

// missingKey is the value of a key whose bits are all set.
const missingKey = math.MinInt32

// key is a number of the headers, under the name that ecCodes gives it.
type key struct {
	name  string
	value int
}

type keyList []key

func (l *keyList) add(name string, value int) { *l = append(*l, key{name, value}) }

// read adds consecutive keys of one octet each.
func (l *keyList) read(s octets, octet int, names ...string) {
	for i, name := range names {
		l.add(name, s.at(octet+i))
	}
}

// readScaled adds a scale factor and its scaled value.
func (l *keyList) readScaled(s octets, octet int, factor, value string) {
	for _, part := range []struct {
		name        string
		octet, size int
	}{{factor, octet, 1}, {value, octet + 1, 4}} {
		if s.missing(part.octet, part.size) {
			l.add(part.name, missingKey)
		} else {
			l.add(part.name, s.signed(part.octet, part.size))
		}
	}
}

func (l keyList) get(name string) (int, bool) {
	for _, key := range l {
		if key.name == name {
			return key.value, true
		}
	}
	return 0, false
}

func (l keyList) has(name string) bool {
	_, found := l.get(name)
	return found
}

func (f *Field) keyValues(names ...string) []int {
	values := make([]int, len(names))
	for i, name := range names {
		values[i], _ = f.Product.keys.get(name)
	}
	return values
}

// Kinds of data, by ECMWF's type and by code table 1.4.
var (
	marsTypes      = map[int]string{1: "fg", 2: "an", 6: "4v", 9: "fc", 10: "cf", 11: "pf", 16: "fp", 17: "em", 18: "es", 30: "ep"}
	processedTypes = map[int]string{0: "an", 1: "fc", 2: "af", 3: "cf", 4: "pf", 5: "cp", 6: "sa", 7: "ra", 8: "ep"}
)

// Keys returns what the headers say, under ecCodes' names. Values are strings, ints and float64s; steps are in hours,
// with fractions. Keys that are missing are left out.
func (f *Field) Keys() map[string]any {
	p, parameter := &f.Product, f.Parameter()
	keys := map[string]any{
		"edition": f.Edition, "centre": f.Centre, "subCentre": f.SubCentre, "offset": int(f.Offset()),
		"paramId": parameter.ID, "shortName": parameter.ShortName, "cfVarName": parameter.VariableName,
		"name": parameter.Name, "units": parameter.Units, "typeOfLevel": f.LevelType(), "stepType": f.StepType(),
		"gridType": f.Grid.Type, "gridId": f.Grid.id, "numberOfPoints": f.Grid.Points, "uvRelativeToGrid": 0,
		"packingType": f.Packing.Name(), "bitsPerValue": f.Packing.Bits,
	}
	for _, key := range p.keys {
		if key.value != missingKey {
			keys[key.name] = key.value
		}
	}
	add := func(known bool, name string, value any) {
		if known {
			keys[name] = value
		}
	}
	add(f.Grid.RelativeWinds, "uvRelativeToGrid", 1)
	add(f.Edition == 2, "productDefinitionTemplateNumber", p.Template)
	add(p.Member >= 0, "number", p.Member)
	add(p.Experiment != "", "expver", p.Experiment)
	add(f.dataType() != "", "dataType", f.dataType())
	t := f.ReferenceTime
	add(f.dated(), "referenceTime", t.Format("2006-01-02T15:04:05Z"))
	add(f.dated(), "dataDate", t.Year()*10000+int(t.Month())*100+t.Day())
	add(f.dated(), "dataTime", t.Hour()*100+t.Minute())
	if p.err == nil {
		keys["step"], keys["endStep"], keys["startStep"] = p.Step.Hours(), p.Step.Hours(), (p.Step - p.Window).Hours()
	}
	if p.unknown == "" {
		keys["level"] = orZero(p.Level.Value)
		add(!math.IsNaN(p.Level.Bottom), "topLevel", orZero(p.Level.Value))
		add(!math.IsNaN(p.Level.Bottom), "bottomLevel", p.Level.Bottom)
	}
	return keys
}

func (f *Field) dataType() string {
	if code, found := f.Product.keys.get("marsType"); found {
		return marsTypes[code]
	}
	if code, found := f.Product.keys.get("typeOfProcessedData"); found {
		return processedTypes[code]
	}
	return ""
}

func orZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}
