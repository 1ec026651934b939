//===- Order.cpp - The nodes that some outputs need -----------------------===//

#include "Order.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace latebind;
using namespace latebind::onnx;
using llvm::StringRef;

Names latebind::onnx::getNames(const Repeated<ValueInfoProto> &values) {
  return llvm::map_to_vector(values, [](const ValueInfoProto &value) {
    return StringRef(value.name());
  });
}

StringRef latebind::onnx::getNodeName(const NodeProto &node) {
  return node.name().empty() && node.output_size() > 0 ? node.output(0)
                                                       : node.name();
}

void latebind::onnx::forEachUse(const NodeProto &node,
                                llvm::function_ref<void(StringRef)> visit) {
  for (const std::string &input : node.input())
    visit(input);
  for (const AttributeProto &attribute : node.attribute()) {
    const GraphProto &graph = attribute.g();
    llvm::StringSet<> own(llvm::from_range, getNames(graph.input()));
    for (const TensorProto &initializer : graph.initializer())
      own.insert(initializer.name());
    for (const NodeProto &inner : graph.node())
      own.insert_range(inner.output());
    auto visitIfOuter = [&](StringRef name) {
      if (!own.contains(name))
        visit(name);
    };
    for (const NodeProto &inner : graph.node())
      forEachUse(inner, visitIfOuter);
    llvm::for_each(getNames(graph.output()), visitIfOuter);
  }
}

using Producers = llvm::StringMap<const NodeProto *>;

/// Returns `roots` and all that they need, each after its own needs. It does
/// not recurse, since a chain of nodes may be longer than the stack is deep.
static llvm::Expected<Nodes> listInPostOrder(const Nodes &roots,
                                             const Producers &producers) {
  Nodes order;
  llvm::DenseMap<const NodeProto *, bool> isDone;
  std::vector<std::pair<const NodeProto *, bool>> pending;
  for (const NodeProto *root : llvm::reverse(roots))
    pending.emplace_back(root, false);
  while (!pending.empty()) {
    auto [node, isLeaving] = pending.back();
    pending.pop_back();
    if (isLeaving) {
      isDone[node] = true;
      order.push_back(node);
    } else if (auto [entry, isNew] = isDone.try_emplace(node, false); isNew) {
      pending.emplace_back(node, true);
      forEachUse(*node, [&](StringRef name) {
        if (const NodeProto *producer = producers.lookup(name))
          pending.emplace_back(producer, false);
      });
    } else if (!entry->second) {
      return llvm::createStringError("the graph has a cycle, through node '" +
                                     getNodeName(*node) + "'");
    }
  }
  return order;
}

llvm::Expected<Nodes>
latebind::onnx::orderNodes(const Repeated<NodeProto> &nodes,
                           llvm::ArrayRef<StringRef> outputs,
                           const llvm::StringSet<> &given) {
  Producers producers;
  for (const NodeProto &node : nodes)
    for (const std::string &name : node.output())
      if (!name.empty() && !given.contains(name) &&
          !producers.try_emplace(name, &node).second)
        return llvm::createStringError("two nodes have the output '" + name +
                                       "'");

  Nodes roots, needed;
  for (StringRef name : outputs)
    if (const NodeProto *producer = producers.lookup(name))
      roots.push_back(producer);
  if (llvm::Error error = listInPostOrder(roots, producers).moveInto(needed))
    return error;
  llvm::DenseSet<const NodeProto *> isNeeded(llvm::from_range, needed);
  roots.clear();
  for (const NodeProto &node : nodes)
    if (isNeeded.contains(&node))
      roots.push_back(&node);
  return listInPostOrder(roots, producers);
}
