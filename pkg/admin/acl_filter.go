package admin

import (
	"slices"
	"strings"
)

// among returns those of the sorted ACLs that the filter finds.
func (f ACLFilter) among(sorted []ACL) (found []ACL) {
	isExact := codesOf(ACL(f)).lowest() >= firstSpecific && f.PatternType != ACLMatch &&
		f.Name != "" && f.Principal != "" && f.Host != ""
	if isExact {
		if _, ok := slices.BinarySearchFunc(sorted, ACL(f), ACL.Compare); ok {
			return []ACL{ACL(f)}
		}
		return nil
	}
	for _, acl := range sorted {
		if f.findsPattern(acl.ResourcePattern) && f.findsEntry(acl.ACLEntry) {
			found = append(found, acl)
		}
	}
	return found
}

func (f ACLFilter) findsPattern(p ResourcePattern) bool {
	switch {
	case !emptyOr(f.Type, p.Type):
		return false
	case f.PatternType != ACLMatch:
		return emptyOr(f.PatternType, p.PatternType) && emptyOr(f.Name, p.Name)
	case p.PatternType == ACLPrefixed:
		return f.Name == "" || strings.HasPrefix(f.Name, p.Name)
	default:
		return emptyOr(f.Name, p.Name) || p.Name == "*"
	}
}

func (f ACLFilter) findsEntry(e ACLEntry) bool {
	return emptyOr(f.Principal, e.Principal) && emptyOr(f.Host, e.Host) &&
		emptyOr(f.Operation, e.Operation) && emptyOr(f.Permission, e.Permission)
}

func emptyOr[T ~string](wanted, value T) bool { return wanted == "" || wanted == value }

// commonFilter finds all that the given ones find, and as little else as is easily had.
func commonFilter[T ACL | ACLFilter](filters []T) ACLFilter {
	first := ACLFilter(filters[0])
	common := ACLFilter{ResourcePattern: first.ResourcePattern, ACLEntry: ACLEntry{Principal: first.Principal}}
	for _, filter := range filters {
		if ACLFilter(filter).ResourcePattern != first.ResourcePattern {
			common.ResourcePattern = ResourcePattern{}
		}
		if ACLFilter(filter).Principal != first.Principal {
			common.Principal = ""
		}
	}
	return common
}
