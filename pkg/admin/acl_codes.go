package admin

import "slices"

// Each of the protocol's lists starts with "unknown" and "any". A name's place in the list is its code.
const firstSpecific = 2

func resourceTypeCodes() []ACLResourceType {
	return []ACLResourceType{
		"UNKNOWN", "", ACLTopic, ACLGroup, ACLCluster, ACLTransactionalID, ACLDelegationToken, ACLUser,
	}
}

func patternTypeCodes() []ACLPatternType {
	return []ACLPatternType{"UNKNOWN", "", ACLMatch, ACLLiteral, ACLPrefixed}
}

func operationCodes() []ACLOperation {
	return []ACLOperation{
		"UNKNOWN", "", ACLAll, ACLRead, ACLWrite, ACLCreate, ACLDelete, ACLAlter, ACLDescribe, ACLClusterAction,
		ACLDescribeConfigs, ACLAlterConfigs, ACLIdempotentWrite, ACLCreateTokens, ACLDescribeTokens, ACLTwoPhaseCommit,
	}
}

func permissionCodes() []ACLPermission { return []ACLPermission{"UNKNOWN", "", ACLDeny, ACLAllow} }

// aclCodes is the four enumerations of an ACL or a filter, as the protocol numbers them.
type aclCodes struct{ resourceType, patternType, operation, permission int8 }

func codesOf(acl ACL) aclCodes {
	return aclCodes{
		resourceType: codeOf(resourceTypeCodes(), acl.Type),
		patternType:  codeOf(patternTypeCodes(), acl.PatternType),
		operation:    codeOf(operationCodes(), acl.Operation),
		permission:   codeOf(permissionCodes(), acl.Permission),
	}
}

func (c aclCodes) lowest() int8 { return min(c.resourceType, c.patternType, c.operation, c.permission) }

func (c aclCodes) acl(name, principal, host string) ACL {
	return ACL{
		ResourcePattern: ResourcePattern{
			Type: nameOf(resourceTypeCodes(), c.resourceType), Name: name,
			PatternType: nameOf(patternTypeCodes(), c.patternType),
		},
		ACLEntry: ACLEntry{
			Principal: principal, Host: host,
			Operation: nameOf(operationCodes(), c.operation), Permission: nameOf(permissionCodes(), c.permission),
		},
	}
}

func codeOf[T ~string](names []T, name T) int8 { return int8(max(slices.Index(names, name), 0)) }

func nameOf[T ~string](names []T, code int8) T {
	if code < firstSpecific || int(code) >= len(names) {
		return names[0]
	}
	return names[code]
}
