# Loads the project as a job does. It follows look.jl.

# Loading fetches the lazy artifacts that packages need at once, and settles which caches go together.
function load()
    for (name, uuid) in roots()
        try
            Base.require(PkgId(UUID(uuid), name))
        catch problem
            tell("warning", string(name, " does not start here: ", first(split(sprint(showerror, problem), '\n'))))
        end
    end
    # Julia only logs the failure of an extension.
    loaded = Dict{String,Any}()
    for (uuid, package) in walk()
        Base.root_module_exists(package.id) && (loaded[uuid] = package)
    end
    for package in values(loaded), id in extensions(package, loaded)
        Base.root_module_exists(id) || Base.isprecompiled(id) || error("the extension $(id.name) of $(package.id.name) does not precompile")
    end
end
