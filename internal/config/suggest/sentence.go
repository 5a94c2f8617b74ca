package suggest

// DidYouMean ends a sentence about an unknown name. It is empty if no known one is near.
func DidYouMean(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
