whatis("The site's CUDA preferences for Julia")
help([[
Gives Julia this site's CUDA version. A project's own pin wins over it. In your project:
  cudapin check     says on which nodes it works
  cudapin fix       pins a CUDA version that works
  cudapin status    prints the report to send to the help desk
]])
local site = @SITE@
local default = "@:@v#.#:@stdlib"

-- The site that is loaded last replaces the other, whether or not that is a module.
if mode() == "load" then
  local module = os.getenv("__CUDAPIN_MODULE")
  if module and module ~= myModuleFullName() then
    LmodMessage(myModuleFullName() .. " replaces " .. module)
    -- By the name that was typed too, or "module load A B" fails because A is not loaded.
    unload(module, os.getenv("__CUDAPIN_MODULE_TYPED") or module)
  end
  local other = os.getenv("CUDAPIN_LOADED_SITE")
  if other and other ~= site then
    remove_path("JULIA_LOAD_PATH", other)
  end
end
setenv("__CUDAPIN_MODULE", myModuleFullName())
setenv("__CUDAPIN_MODULE_TYPED", myModuleUsrName())

-- The site alone would hide the project and the standard library, so an empty
-- load path gets the default first. On unloading, the same setenv unsets it.
local before = os.getenv("JULIA_LOAD_PATH") or ""
if mode() == "load" and before == "" then
  setenv("JULIA_LOAD_PATH", default)
  setenv("__CUDAPIN_SET_LOAD_PATH", "1")
end
append_path("JULIA_LOAD_PATH", site)
if mode() == "unload" and os.getenv("__CUDAPIN_SET_LOAD_PATH") and before == default .. ":" .. site then
  setenv("JULIA_LOAD_PATH", default)
  setenv("__CUDAPIN_SET_LOAD_PATH", "1")
end

@SETTINGS@
