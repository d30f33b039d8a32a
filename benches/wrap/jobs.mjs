// Five jobs, each as direct calls, as Python for FastMCP's code mode, and as a script. All must give one answer.
export const jobs = [
  {
    name: "Count 500 rows",
    async direct(call) {
      return (await call("list_orders", { status: "open" })).rows.length;
    },
    python: `open = await call_tool("list_orders", {"status": "open"})
return len(open["rows"])`,
    script: `open = list_orders "open"
print (len open.rows)`,
  },
  {
    name: "Filter them, and notify 20",
    async direct(call) {
      const large = (await call("list_orders", { status: "open" })).rows.filter((order) => order.total > 500);
      for (const { customer, id } of large) await call("notify", { customer, message: `Order ${id} needs a review` });
      return large.length;
    },
    python: `open = await call_tool("list_orders", {"status": "open"})
large = [o for o in open["rows"] if o["total"] > 500]
for o in large:
    await call_tool("notify", {"customer": o["customer"], "message": f"Order {o['id']} needs a review"})
return len(large)`,
    script: `open = list_orders "open"
large = [for o in open.rows if o.total > 500: o]
for o in large: sent = notify o.customer "Order \${o.id} needs a review"
print (len large)`,
  },
  {
    name: "Join 12 rows with another tool",
    async direct(call) {
      let total = 0;
      for (const order of (await call("list_orders", { status: "late" })).rows) {
        if ((await call("get_customer", { name: order.customer })).tier === "gold") total += order.total;
      }
      return total;
    },
    python: `late = await call_tool("list_orders", {"status": "late"})
total = 0
for o in late["rows"]:
    c = await call_tool("get_customer", {"name": o["customer"]})
    if c["tier"] == "gold":
        total += o["total"]
return total`,
    script: `late = list_orders "late"
total = 0
for o in late.rows
  c = get_customer o.customer
  if c.tier == "gold": total = total + o.total
end
print total`,
  },
  {
    name: "Pass 7 kB to another tool",
    async direct(call) {
      const content = (await call("export_orders", { status: "open" })).result;
      return (await call("save_report", { name: "open.csv", content })).result;
    },
    python: `csv = await call_tool("export_orders", {"status": "open"})
return (await call_tool("save_report", {"name": "open.csv", "content": csv["result"]}))["result"]`,
    script: `csv = export_orders "open"
save_report "open.csv" csv`,
  },
  {
    name: "Refund 12, of which 3 fail",
    async direct(call) {
      let failures = 0;
      for (const order of (await call("list_orders", { status: "late" })).rows) {
        await call("refund", { order_id: order.id }).catch(() => failures++);
      }
      return failures;
    },
    python: `late = await call_tool("list_orders", {"status": "late"})
failures = 0
for o in late["rows"]:
    try:
        await call_tool("refund", {"order_id": o["id"]})
    except Exception:
        failures += 1
return failures`,
    script: `late = list_orders "late"
failures = 0
for o in late.rows
  r = try refund o.id
  if failed: failures = failures + 1
end
print failures`,
  },
];
