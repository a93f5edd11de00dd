-- Makes an error and mends it, reads the lens, applies the pooling's code action, and saves.
local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 20), "waited too long for " .. what)
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function scenario()
  wait_for("the lens", function()
    local lens = vim.lsp.codelens.get(vim.api.nvim_get_current_buf())[1]
    return lens and lens.command and lens.command.title:find("3 transposes avoided")
  end)

  vim.cmd("%s/return %sums/return %typo/")
  wait_for("the diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
  vim.cmd("%s/return %typo/return %sums/")
  wait_for("the diagnostic to go", function() return #vim.diagnostic.get(0) == 0 end)

  vim.ui.select = function(items, options, choose)
    for _, item in ipairs(items) do
      if options.format_item(item) == "Vectorize pooling" then return choose(item) end
    end
  end
  vim.fn.search("linalg.pooling", "w")
  vim.lsp.buf.code_action()
  wait_for("the rewrite", function() return not text():find("linalg.pooling") end)
  vim.cmd("write")
end

local ok, message = pcall(scenario)
if not ok then io.stderr:write(message) end
vim.cmd(ok and "quit" or "cquit")
