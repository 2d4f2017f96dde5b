# Prints the pins as this Julia resolves them: "VERSION LOCAL VERSION LOCAL" for
# the runtime and the compiler, or "throws". Finding and merging the tables, and
# parsing each value, is Julia's own work.

version(text::String) = (v = tryparse(VersionNumber, text); v === nothing ? "none" : "$(v.major).$(v.minor)")
version(_) = "none"
flag(text::String) = tryparse(Bool, text) === true
flag(other) = other === true

function pin(table)
    legacy = get(table, "version", nothing) == "local"
    string(version(get(table, legacy ? "actual_version" : "version", nothing)), " ", flag(get(table, "local", legacy)))
end

try
    runtime = Base.get_preferences(Base.UUID("76a88914-d11a-5bdc-97e0-2f5a05c973a2"))
    compiler = Base.get_preferences(Base.UUID("d1e2174e-dfdc-576e-b43e-73b79eb1aca8"))
    own = any(key -> haskey(compiler, key), ("version", "local", "actual_version"))
    println(pin(runtime), " ", pin(own ? compiler : runtime))
catch
    println("throws")
end
