package requirement

import (
	"errors"
	"strings"
	"testing"
)

var spellings = map[string]string{
	"abs=0.01":                         "abs=0.01",
	" ABS = 1e-2 ":                     "abs=0.01",
	"rel=1 %":                          "rel=0.01",
	"range-rel=0.07%":                  "range-rel=0.0007",
	"abs=.5 | rel=5%, min=−3":          "abs=0.5|rel=0.05,min=-3",
	"abs=1, Bound-Only":                "abs=1,bound-only",
	"Lossless":                         "lossless",
	"missing=nan,missing=-1e20":        "missing=NaN,missing=-1e+20",
	"quadratic=0.1 @ 0 : 100%":         "quadratic=0.1@0:1",
	"gradient=1e-6@-1:1":               "gradient=1e-06@-1",
	"gradient=2 @ lon : 3 : Periodic":  "gradient=2@lon:3:periodic",
	"keep-bits=7,bias=0,mean-rel=0.1%": "keep-bits=7,bias=0,mean-rel=0.001",
}

func TestParseReadsWhatPeopleType(t *testing.T) {
	for text, want := range spellings {
		if r, err := Parse(text); err != nil || r.String() != want {
			t.Errorf("%q: got %q, %v; want %q", text, r, err, want)
		}
	}
}

var mistakes = map[string]string{
	"abs=0,01":                    "decimal point",
	"abs=-1":                      "negative",
	"absolute=1":                  `unknown term "absolute"`,
	"abs":                         "needs a value",
	"abs=":                        "not a finite number",
	"abs=1K":                      `"1K" is not a finite number`,
	"abs=inf":                     "not a finite number",
	"rel=nan":                     "not a finite number",
	"":                            "empty",
	"abs=1,":                      "empty",
	"abs=1|mean-abs=1":            "pointwise terms only",
	"abs=1@2":                     "nothing after @",
	"bound-only=1":                "no value",
	"abs=1|bound-only":            "pointwise terms only",
	"lossless=1":                  "no value",
	"keep-bits=2.5":               "whole number",
	"keep-bits=53":                "whole number",
	"quadratic=1":                 "needs its limits",
	"quadratic=1@2:1":             "above its high",
	"gradient=1":                  "needs an axis",
	"gradient=1@0:0":              "stride of 1 or more",
	strings.Repeat("abs=1,", 999): "limit of 4096",
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range mistakes {
		if _, err := Parse(text); !errors.Is(err, Err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestParseScopedEndsTheNameAtTheLastColonBeforeEquals(t *testing.T) {
	for text, want := range map[string][2]string{
		"abs=1":                    {"", "abs=1"},
		" t2m : abs=1":             {"t2m", "abs=1"},
		"a:b:quadratic=1@0:2":      {"a:b", "quadratic=1@0:2"},
		"gradient=1@x:2":           {"", "gradient=1@x:2"},
		"/group/Höhe:lossless":     {"/group/Höhe", "lossless"},
		"tp:lossless,missing=-999": {"tp", "lossless,missing=-999"},
	} {
		if name, r, err := ParseScoped(text); err != nil || name != want[0] || r.String() != want[1] {
			t.Errorf("%q: got %q, %q, %v", text, name, r, err)
		}
	}
	if _, _, err := ParseScoped(":abs=1"); err == nil {
		t.Error("an empty name was taken for every variable")
	}
}

// FuzzParse checks that whatever parses has a spelling that reads back the same.
func FuzzParse(f *testing.F) {
	for _, examples := range []map[string]string{spellings, mistakes} {
		for text := range examples {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, r, err := ParseScoped(text)
		if err != nil || len(r.String()) > MaxText {
			return
		}
		again, err := Parse(r.String())
		if err != nil || again.String() != r.String() {
			t.Fatalf("%q is spelled %q, which reads as %q, %v", text, r, again, err)
		}
	})
}
