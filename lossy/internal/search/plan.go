package search

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridpress/gridpress/lossy/internal/families"
)

// Plan records what the search chose for each block of a chunk, such as "transform:0.0899 grid:0.18". With the same
// values, requirement and level, it rebuilds the same bytes without a search. The empty plan asks for a search.
//
// A block's plan is "FAMILY:STEP", followed by ":HALVINGS" where the guard gave some levels finer steps.
type Plan string

// Exact is the plan of a block that keeps every bit.
const Exact Plan = "exact"

// Blocks returns the plan of each block.
func (p Plan) Blocks() []Plan {
	var blocks []Plan
	for block := range strings.FieldsSeq(string(p)) {
		blocks = append(blocks, Plan(block))
	}
	return blocks
}

// Join returns the plan of a chunk from those of its blocks.
func Join(blocks []Plan) Plan {
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		texts[i] = string(block)
	}
	return Plan(strings.Join(texts, " "))
}

func planOf(s families.Setting) Plan {
	text := s.Family.Traits().Name + ":" + strconv.FormatFloat(s.Step, 'g', -1, 64)
	if !slices.ContainsFunc(s.Halvings, func(n int) bool { return n != 0 }) {
		return Plan(text)
	}
	halvings := make([]string, len(s.Halvings))
	for i, n := range s.Halvings {
		halvings[i] = strconv.Itoa(n)
	}
	return Plan(text + ":" + strings.Join(halvings, ","))
}

// setting reads the plan of one lossy block, which has so many levels.
func (p Plan) setting(set *families.Set, levels int) (families.Setting, error) {
	var s families.Setting
	malformed := fmt.Errorf("the plan %q is not one that this version wrote for this shape", p)
	parts := strings.Split(string(p), ":")
	all := set.All()
	index := slices.IndexFunc(all, func(f families.Family) bool { return f.Traits().Name == parts[0] })
	if index < 0 || len(parts) < 2 || len(parts) > 3 {
		return s, malformed
	}
	step, err := strconv.ParseFloat(parts[1], 64)
	if err != nil || step <= 0 || math.IsNaN(step) {
		return s, malformed
	}
	s.Family = all[index]
	s.Step = step
	if len(parts) == 2 {
		return s, nil
	}
	for text := range strings.SplitSeq(parts[2], ",") {
		n, err := strconv.ParseInt(text, 10, 16)
		if err != nil || n < 0 {
			return s, malformed
		}
		s.Halvings = append(s.Halvings, int(n))
	}
	if len(s.Halvings) != levels {
		return s, malformed
	}
	return s, nil
}

// A logarithmic family's step is above unlimitedStep where no absolute bound limits its gaps.
const unlimitedStep = math.MaxFloat64 / 4

// Summarize returns the families that plans use, commonest first, and the range of their steps in stored units.
func Summarize(plans []Plan) (family, setting string) {
	uses := map[string]int{}
	var steps []float64
	for _, block := range Join(plans).Blocks() {
		name, rest, _ := strings.Cut(string(block), ":")
		uses[name]++
		stepText, _, _ := strings.Cut(rest, ":")
		step, err := strconv.ParseFloat(stepText, 64)
		if err != nil {
			continue // An exact block has no step.
		}
		if step < unlimitedStep {
			steps = append(steps, step)
		} else {
			setting = "step in proportion to the value"
		}
	}
	names := slices.Sorted(maps.Keys(uses))
	slices.SortStableFunc(names, func(a, b string) int { return uses[b] - uses[a] })
	if len(steps) > 0 {
		setting = fmt.Sprintf("step %.4g", slices.Min(steps))
		if slices.Max(steps) > slices.Min(steps) {
			setting += fmt.Sprintf(" to %.4g", slices.Max(steps))
		}
	}
	return strings.Join(names, ", "), setting
}
