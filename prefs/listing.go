package prefs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cudapin/cudapin/prefs/toml"
)

// listings are the sections in which a project file lists packages. Julia reads
// the preferences of a package only if one of them has its UUID.
var listings = []string{"deps", "extras", "weakdeps"}

// listedAs returns the name under which a project lists pkg's UUID, which is
// the name of its table there, or "".
func (r *resolver) listedAs(project *file, pkg string) string {
	return r.nameOfUUID(project, UUID(pkg), pkg)
}

// nameOfUUID returns the name under which a project lists a UUID, or "". Of
// several names in one section it takes the usual one.
func (r *resolver) nameOfUUID(project *file, wanted, usual string) string {
	root := project.root(projectLimit)
	matches := func(n *toml.Node) bool {
		if !isUUID(n.Str()) {
			r.reject(project.fail(n.Line, fmt.Errorf("%s = %s is not a UUID", toml.Key(n.Key), n)))
		}
		return strings.EqualFold(n.Str(), wanted)
	}

	// The project may be the package itself.
	name, uuid := root.Get("name"), root.Get("uuid")
	switch {
	case name != nil && name.Kind != toml.String:
		r.reject(project.fail(name.Line, errors.New("name must be a string")))
	case uuid == nil:
	case name == nil && uuid.Kind == toml.String:
		// Julia does not parse the UUID of a project that has no name.
	case matches(uuid):
		return name.Str()
	}

	for _, key := range listings {
		// Julia walks a section in hash order, so any entry of it may be met before the match.
		found := ""
		for _, n := range r.section(project, root.Get(key)).Members() {
			hasUsual := found != "" && found == usual
			if matches(n) && !hasUsual {
				found = n.Key
			}
		}
		if found != "" {
			return found
		}
	}
	return ""
}

func isUUID(text string) bool {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	digits := text[:8] + text[9:13] + text[14:18] + text[19:23] + text[24:]
	return strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}
