-- For wrk: asks in turn for the paths that are its arguments, and ends with a line of JSON.
local requests, place = {}, 0

function init(paths)
  for i, path in ipairs(paths) do
    requests[i] = wrk.format("GET", path)
  end
end

function request()
  place = place % #requests + 1
  return requests[place]
end

function done(summary, latency)
  local errors = 0
  for _, count in pairs(summary.errors) do
    errors = errors + count
  end
  print(string.format('{"requests": %d, "errors": %d, "ms": %f, "median_ms": %f, "p99_ms": %f}', summary.requests,
    errors, summary.duration / 1e3, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
