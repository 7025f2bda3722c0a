// Package suggest finds the name that a mistyped one was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxEdits is the most that a long name may be off by. Two letters that changed places are two edits.
const maxEdits = 3

// Closest returns the known name that is most like typed, or nothing if none is near or typed is itself known.
func Closest(typed string, known []string) (closest string) {
	least := min(max(2, len(typed)/4), len(typed)/2, maxEdits) + 1
	for _, name := range known {
		if name == typed {
			return ""
		}
		if max(len(name)-len(typed), len(typed)-len(name)) > maxEdits {
			continue
		}
		if edits := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name)); edits < least {
			least = edits
			closest = name
		}
	}
	return closest
}

// Hint is the end of a message about typed: "; did you mean X?", or nothing.
func Hint(typed string, known []string) string {
	if closest := Closest(typed, known); closest != "" {
		return "; did you mean " + closest + "?"
	}
	return ""
}
