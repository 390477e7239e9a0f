// Package report draws one self-contained page that shows what compression kept and lost: for each variable its
// verdict, maps of one plane before and after and of the error, the error's histogram, and both spectra.
package report

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/gridpress/gridpress/convert"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

const (
	// mostPictured bounds the page, at about a megabyte a variable. Failed and lossy variables come first.
	mostPictured = 100
	// leastValues is the size below which a variable has nothing to draw.
	leastValues = 16
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"number":       func(x float64) string { return fmt.Sprintf("%.4g", x) },
	"percent":      Percent,
	"changeOfMean": ChangeOfMean,
	"largeError":   func() string { return Percent(LargeError) },
}).Parse(pageSource))

type page struct {
	convert.Verdict
	Sections []*section
	Omitted  int // variables past mostPictured
	Concerns int // variables whose error is large
}

type section struct {
	convert.VariableVerdict
	Anchor, LongName, Units, Plane string
	Ratio                          float64
	Maps                           []picture
	Charts                         []picture
	Problem                        string // why there are no pictures
}

// Write writes the page for two files, given the verdict on them.
func Write(ctx context.Context, w io.Writer, verdict convert.Verdict) error {
	original, compressed, err := source.OpenPair(verdict.Original, verdict.Compressed)
	if err != nil {
		return err
	}
	defer original.Close()
	defer compressed.Close()
	before, after := byName(original), byName(compressed)
	p := page{Verdict: verdict}
	for i, v := range verdict.Variables {
		p.Sections = append(p.Sections, &section{VariableVerdict: v, Anchor: fmt.Sprint("v", i)})
	}
	slices.SortStableFunc(p.Sections, func(a, b *section) int {
		return cmp.Or(a.rank()-b.rank(), cmp.Compare(Concern(b.Report), Concern(a.Report)))
	})
	pictured := 0
	for _, s := range p.Sections {
		a, b := before[s.Name], after[s.Name]
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if s.IsLarge() {
			p.Concerns++
		}
		s.LongName, s.Units = a.Text("long_name"), a.Text("units")
		if b.Stored > 0 {
			s.Ratio = float64(b.Size()) / float64(b.Stored)
		}
		isCoordinate := len(a.Dimensions) == 1 && a.Dimensions[0] == a.Name()
		if !a.Type.IsNumeric() || a.Len() < leastValues || isCoordinate && s.rank() == exact {
			continue
		}
		pictured++
		if pictured > mostPictured {
			p.Omitted++
		} else if err := s.draw(a, b, before); err != nil {
			s.Problem = err.Error()
		}
	}
	return pageTemplate.Execute(w, p)
}

func byName(d *ncfile.Dataset) map[string]*ncfile.Variable {
	variables := map[string]*ncfile.Variable{}
	for _, v := range d.Variables {
		variables[source.Name(v)] = v
	}
	return variables
}

// The order of the page.
const (
	failed = iota
	inexact
	exact
)

// IsLarge reports whether the variable's error is large beside its own variation.
func (s *section) IsLarge() bool { return Concern(s.Report) > 0 }

func (s *section) rank() int {
	switch {
	case !s.OK:
		return failed
	case s.Report != nil:
		return inexact
	}
	return exact
}

func (s *section) draw(a, b *ncfile.Variable, all map[string]*ncfile.Variable) error {
	view := chooseView(a, all)
	before, err := view.read(a)
	if err != nil {
		return err
	}
	after, err := view.read(b)
	if err != nil {
		return err
	}
	s.Plane = view.name
	difference := after.minus(before)
	s.Maps, err = drawMaps(before, after, difference)
	if err != nil {
		return err
	}
	s.Charts, err = drawCharts(before, after, difference)
	return err
}
