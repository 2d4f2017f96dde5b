package prefs

import "testing"

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{
		"12": "12.0", "12.4.1": "12.4", "v12.4": "12.4", "V12.4": "12.4", "012.04": "12.4", "12.4-rc1": "12.4", "12.4a": "12.4", "12.4rc1": "12.4",
		"12.4-": "12.4", "12.4+": "12.4", "12.4.0-01": "12.4", "12.4\n": "12.4", "12.10": "12.10",
		"": "", " 12.4 ": "", "none": "", "12,4": "", "12.x": "", "12.4.1.2": "", "12.": "", "4294967296.0": "", "-12": "",
	} {
		got := ""
		if v, err := ParseVersion(text); err == nil {
			got = v.String()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestParseBool(t *testing.T) {
	for want, texts := range map[[2]bool][]string{
		{true, true}:   {"true", " true", "true ", "1", "01", "1 ", "0x1", "0b1"},
		{false, true}:  {"false", "0", "00"},
		{false, false}: {"True", "yes", "", " 1", "+1", "2", "0x", "10"},
	} {
		for _, text := range texts {
			if value, ok := ParseBool(text); [2]bool{value, ok} != want {
				t.Errorf("%q gave %t, %t", text, value, ok)
			}
		}
	}
}

func FuzzParseVersion(f *testing.F) {
	for _, seed := range []string{"12.4", "v12.4.1-rc.1+2", "012\n", "12.4.1.2", "4294967295.0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if value, ok := ParseBool(text); value && !ok {
			t.Errorf("%q is true and invalid", text)
		}
		if v, err := ParseVersion(text); err == nil {
			if again, err := ParseVersion(v.String()); err != nil || again != v || v.Major < 0 || v.Minor < 0 {
				t.Errorf("%q gave %v, which reads back as %v, %v", text, v, again, err)
			}
		}
	})
}
