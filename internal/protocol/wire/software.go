package wire

import (
	"runtime/debug"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// APIVersionsRequest names kgo and its version to the broker, whose metrics count connections by them (KIP-511).
func APIVersionsRequest() Kmsg {
	return Kmsg{Request: &kmsg.ApiVersionsRequest{ClientSoftwareName: "kgo", ClientSoftwareVersion: softwareVersion()}}
}

// softwareVersion is the version of this module. A broker takes only letters, digits, dots and hyphens in it, which
// rules out "(devel)" and the "+dirty" of a build from a changed tree.
var softwareVersion = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == "github.com/kgo-cli/kgo" && strings.HasPrefix(module.Version, "v") {
				version, _, _ := strings.Cut(module.Version[1:], "+")
				return version
			}
		}
	}
	return "unknown"
})
