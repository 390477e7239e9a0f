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

// number returns a key's value, or 0 if the field has no such key.
func (l keyList) number(name string) int {
	value, _ := l.get(name)
	return value
}

// Kinds of data, by ECMWF's type and by code table 1.4.
var (
	marsTypes = map[int]string{
		1: "fg", 2: "an", 6: "4v", 9: "fc", 10: "cf", 11: "pf", 16: "fp", 17: "em", 18: "es", 30: "ep",
	}
	processedTypes = map[int]string{0: "an", 1: "fc", 2: "af", 3: "cf", 4: "pf", 5: "cp", 6: "sa", 7: "ra", 8: "ep"}
)

// Keys returns what the headers say, under ecCodes' names. Values are strings, ints and float64s; steps are in hours,
// with fractions. Keys that are missing are left out.
func (f *Field) Keys() map[string]any {
	p, parameter := &f.Product, f.Parameter()
	keys := map[string]any{
		"edition":          f.Edition,
		"centre":           f.Centre,
		"subCentre":        f.SubCentre,
		"offset":           int(f.Offset()),
		"paramId":          parameter.ID,
		"shortName":        parameter.ShortName,
		"cfVarName":        parameter.VariableName,
		"name":             parameter.Name,
		"units":            parameter.Units,
		"typeOfLevel":      f.LevelType(),
		"stepType":         f.StepType(),
		"gridType":         f.Grid.Type,
		"gridId":           f.Grid.id,
		"numberOfPoints":   f.Grid.Points,
		"uvRelativeToGrid": 0,
		"packingType":      f.Packing.Name(),
		"bitsPerValue":     f.Packing.Bits,
	}
	for _, key := range p.keys {
		if key.value != missingKey {
			keys[key.name] = key.value
		}
	}
	addIf := func(known bool, name string, value any) {
		if known {
			keys[name] = value
		}
	}
	addIf(f.Grid.RelativeWinds, "uvRelativeToGrid", 1)
	addIf(f.Edition == 2, "productDefinitionTemplateNumber", p.Template)
	addIf(p.Member != noMember, "number", p.Member)
	addIf(p.Experiment != "", "expver", p.Experiment)
	addIf(f.dataType() != "", "dataType", f.dataType())
	addIf(parameter.baseUnits != "", "parameterUnits", parameter.baseUnits)
	addIf(!p.unread.blank(), "otherOctets", p.unread.text())
	if f.dated() {
		t := f.ReferenceTime
		keys["referenceTime"] = t.Format("2006-01-02T15:04:05Z")
		keys["dataDate"] = t.Year()*10000 + int(t.Month())*100 + t.Day()
		keys["dataTime"] = t.Hour()*100 + t.Minute()
	}
	if p.err == nil {
		keys["step"] = p.Step.Hours()
		keys["startStep"] = (p.Step - p.Window).Hours()
		keys["endStep"] = p.Step.Hours()
	}
	addIf(p.unknown == "", "level", orZero(p.Level.Value))
	if !math.IsNaN(p.Level.Bottom) {
		keys["topLevel"] = orZero(p.Level.Value)
		keys["bottomLevel"] = p.Level.Bottom
	}
	return keys
}

// dataType returns ecCodes' word for the kind of data, such as an for an analysis, or "".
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
