package audit

import "os/user"

// owners remembers the name of each user by the user's number.
type owners map[string]*string

// name returns nil if the number is "". It returns the number itself for a user who is not known here.
func (o owners) name(uid string) *string {
	if uid == "" {
		return nil
	}
	if o[uid] == nil {
		o[uid] = &uid
		if account, err := user.LookupId(uid); err == nil {
			o[uid] = &account.Username
		}
	}
	return o[uid]
}
