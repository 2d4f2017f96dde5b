package audit

import (
	"fmt"
	"os/user"
	"strconv"
)

// UserID returns the number of a user who is given by name or by number. As for chown, a name comes first.
func UserID(given string) (string, error) {
	id := given
	if account, err := user.Lookup(given); err == nil {
		id = account.Uid
	}
	number, err := strconv.ParseUint(id, 10, 32)
	if err != nil {
		return "", fmt.Errorf("no user is called %q", given)
	}
	return strconv.FormatUint(number, 10), nil
}

// nameOwners looks each user up once. One who is not known here keeps the number.
func nameOwners(projects []*Project) {
	names := map[string]*string{}
	for _, project := range projects {
		if project.uid != "" && names[project.uid] == nil {
			names[project.uid] = &project.uid
			if account, err := user.LookupId(project.uid); err == nil {
				names[project.uid] = &account.Username
			}
		}
		project.Owner = names[project.uid]
	}
}
