# Finds what a project lacks, without Pkg, which is slow to load.

using Base: PkgId, UUID, SHA1
using Base.BinaryPlatforms

# By UUID, since the load path need not have the standard libraries.
const Artifacts = Base.require(PkgId(UUID("56f22d72-fd6d-98f1-02f0-08ddc0907c33"), "Artifacts"))

# A package's Project.toml, and the directory that holds it.
struct Source
    dir::String
    project::Dict{String,Any}
end

function Source(dir)
    file = Base.env_project_file(dir)
    Source(dir, file isa String ? Base.parsed_toml(file) : Dict{String,Any}())
end

deps(source) = PkgId[PkgId(UUID(uuid), name) for (name, uuid) in get(source.project, "deps", ())]

const active = Source(dirname(Base.active_project()))

# The packages that a job can load by name.
function roots()
    name, uuid = get(active.project, "name", ""), get(active.project, "uuid", nothing)
    is_package = uuid !== nothing && isfile(joinpath(active.dir, "src", name * ".jl"))
    is_package ? push!(deps(active), PkgId(UUID(uuid), name)) : deps(active)
end

# Returns the sources of all that the project depends on, and the names of the packages that have none.
function walk()
    sources, absent = Dict{PkgId,Source}(), String[]
    queue = roots()
    for id in queue
        path = Base.locate_package(id)
        if path === nothing
            push!(absent, id.name)
        else
            sources[id] = Source(dirname(dirname(path)))
            append!(queue, filter(dep -> !(dep in queue), deps(sources[id])))
        end
    end
    sources, absent
end

# Another platform gets this Julia's ABI, by which many artifacts are chosen.
function platform_of(triplet)
    triplet == "host" && return HostPlatform()
    platform = parse(Platform, triplet)
    for tag in ("libgfortran_version", "cxxstring_abi", "julia_version")
        haskey(HostPlatform(), tag) && (platform[tag] = HostPlatform()[tag])
    end
    platform
end

is_installed(entry) = Artifacts.artifact_exists(SHA1(entry["git-tree-sha1"]))

has_hook(source) = isfile(joinpath(source.dir, ".pkg", "select_artifacts.jl"))

# Returns the artifacts that a package lacks, as (name, entry, file). Those with a cuda tag are cudapin's concern.
function absent_artifacts(id, source, platform, offline)
    file = joinpath(source.dir, "JuliaArtifacts.toml")
    isfile(file) || (file = joinpath(source.dir, "Artifacts.toml"))
    absent = []
    isfile(file) || return absent
    # Other packages than JLLs may list gigabytes of data as lazy.
    include_lazy = offline && endswith(id.name, "_jll")
    listed = Artifacts.load_artifacts_toml(file)
    for (name, entry) in Artifacts.select_downloadable_artifacts(listed, file; platform, include_lazy)
        (haskey(entry, "cuda") || is_installed(entry)) && continue
        # Running a hook takes another Julia, so any build that it might choose will do.
        fits = build -> platforms_match(Artifacts.unpack_platform(build, name, file), platform)
        has_hook(source) && listed[name] isa Vector && any(build -> is_installed(build) && fits(build), listed[name]) && continue
        push!(absent, (name, entry, file))
    end
    absent
end

# Pkg runs a build script only as it downloads a package, which resolving has done already. It leaves a log.
function is_unbuilt(id, source)
    isfile(joinpath(source.dir, "deps", "build.jl")) && startswith(source.dir, joinpath(DEPOT_PATH[1], "packages")) || return false
    manifest = Base.parsed_toml(Base.project_file_manifest_path(Base.active_project()))
    tree = get(first(Base.get_deps(manifest)[id.name]), "git-tree-sha1", nothing)
    tree !== nothing && !isfile(joinpath(DEPOT_PATH[1], "scratchspaces", "44cfe95a-1eb2-52ea-b672-e2afdf69b78f", tree, "build.log"))
end

# Returns the extensions whose triggers are all among some packages, as (parent, name).
function extensions(sources, packages)
    names = Set(id.name for id in packages)
    [(id, name) for (id, source) in sources if id in packages
     for (name, triggers) in get(source.project, "extensions", ()) if issubset(vcat(triggers), names)]
end

# A package that turns precompiling off has no cache, and nor has any that depends on it.
function refuses_cache(id, sources, seen=Set{PkgId}())
    id in seen && return false
    push!(seen, id)
    occursin(r"^\s*__precompile__\(false\)"m, read(Base.locate_package(id), String)) ||
        any(dep -> refuses_cache(dep, sources, seen), deps(sources[id]))
end

# Names the packages and extensions that a job would precompile.
function uncached(sources)
    stale_cache = Dict{Base.StaleCacheKey,Bool}()
    is_cached(id) = Base.in_sysimage(id) || Base.isprecompiled(id; stale_cache)
    names, queue = String[], roots()
    for id in queue
        is_cached(id) && continue
        refuses_cache(id, sources) ? union!(queue, deps(sources[id])) : push!(names, id.name)
    end
    for (parent, name) in extensions(sources, keys(sources))
        is_cached(PkgId(Base.uuid5(parent.uuid, name), name)) || refuses_cache(parent, sources) || push!(names, name)
    end
    names
end

function look(network, triplets...)
    sources, absent = walk()
    foreach(name -> tell("package", name), absent)
    for (id, source) in sources
        is_unbuilt(id, source) && tell("unbuilt", id.name)
        for triplet in triplets, (name, _, _) in absent_artifacts(id, source, platform_of(triplet), network == "offline")
            tell("artifact", name)
        end
    end
    isempty(absent) && foreach(name -> tell("uncached", name), uncached(sources))
end

# Loading fetches the lazy artifacts that packages need at once, and settles which caches go together.
function load()
    for id in roots()
        try
            Base.require(id)
        catch problem
            tell("warning", string(id.name, " does not start here: ", first(split(sprint(showerror, problem), '\n'))))
        end
    end
    # Julia only logs the failure of an extension.
    sources, _ = walk()
    for (parent, name) in extensions(sources, keys(Base.loaded_modules))
        id = PkgId(Base.uuid5(parent.uuid, name), name)
        haskey(Base.loaded_modules, id) || Base.isprecompiled(id) || error("the extension $name of $(parent.name) does not precompile")
    end
end

# Calls the function that the first argument names with the others.
function main()
    tell("julia", VERSION)
    try
        getfield(Main, Symbol(ARGS[1]))(ARGS[2:end]...)
        tell("done")
    catch problem
        tell("error", sprint(showerror, problem))
        exit(1)
    end
end
