package check

// Survey is what must be known of a whole variable before any chunk of it is encoded or checked.
// The zero value stands for no values.
type Survey struct {
	Statistics
}

// SurveyChunk returns the survey of one chunk. The variable's survey is those of all its chunks, merged.
func (v *Variable) SurveyChunk(c Chunk) (Survey, error) {
	var survey Survey
	if err := v.Validate(c); err != nil {
		return survey, err
	}
	s := new(Source)
	s.Open(v, c)
	for at := range s.Spans() {
		survey.Statistics.Merge(Measure(s.Original(at), v.Zero))
	}
	return survey, nil
}

// Merge adds the values that other covers.
func (s *Survey) Merge(other Survey) { s.Statistics.Merge(other.Statistics) }

// Whole returns the statistics of the variable that a chunk is held to, given the chunk's own.
func (s *Source) Whole(own Statistics) Statistics {
	if s.Survey == nil || s.Survey.Count == 0 {
		return own
	}
	whole := s.Survey.Statistics
	if own.Count > 0 {
		whole.Min = min(whole.Min, own.Min)
		whole.Max = max(whole.Max, own.Max)
	}
	return whole
}
