// SPDX-License-Identifier: GPL-2.0
/* A space is a persistent treap of the addresses at which a mapping, or a gap, begins. */
#include <stdlib.h>

#include "../memory.h"
#include "maps.h"

/* Node 0 stands for none, and so does mapping 0. */
struct map_node {
	u64 start;
	u32 mapping;
	u32 priority;
	u32 left, right;
};

static u32 new_node(struct maps *maps, struct map_node node)
{
	*array_push(maps->nodes, maps->nr_nodes) = node;
	return maps->nr_nodes - 1;
}

static u32 new_leaf(struct maps *maps, u64 start, u32 mapping)
{
	return new_node(maps, (struct map_node){ start, mapping, random(), 0, 0 });
}

static u32 keep_below(struct maps *maps, u32 tree, u64 address)
{
	struct map_node node;

	while (tree && maps->nodes[tree].start >= address)
		tree = maps->nodes[tree].left;
	if (!tree)
		return 0;
	node = maps->nodes[tree];
	node.right = keep_below(maps, node.right, address);
	return node.right == maps->nodes[tree].right ? tree : new_node(maps, node);
}

static u32 keep_above(struct maps *maps, u32 tree, u64 address)
{
	struct map_node node;

	while (tree && maps->nodes[tree].start <= address)
		tree = maps->nodes[tree].right;
	if (!tree)
		return 0;
	node = maps->nodes[tree];
	node.left = keep_above(maps, node.left, address);
	return node.left == maps->nodes[tree].left ? tree : new_node(maps, node);
}

/* Every address in @low is below those in @high. */
static u32 join(struct maps *maps, u32 low, u32 high)
{
	struct map_node node;

	if (!low || !high)
		return low ?: high;
	if (maps->nodes[low].priority > maps->nodes[high].priority) {
		node = maps->nodes[low];
		node.right = join(maps, node.right, high);
	} else {
		node = maps->nodes[high];
		node.left = join(maps, low, node.left);
	}
	return new_node(maps, node);
}

static u32 find(const struct maps *maps, u32 tree, u64 address)
{
	u32 mapping = 0;

	while (tree) {
		const struct map_node *node = &maps->nodes[tree];

		if (node->start <= address)
			mapping = node->mapping;
		tree = node->start <= address ? node->right : node->left;
	}
	return mapping;
}

u32 maps_add(struct maps *maps, u32 space, u64 start, u64 end, const struct mapping *mapping)
{
	u32 added, after, tree;

	if (start >= end)
		return space;
	if (!maps->nr_nodes) {
		new_leaf(maps, 0, 0);
		*array_push(maps->mappings, maps->nr_mappings) = (struct mapping){};
	}
	*array_push(maps->mappings, maps->nr_mappings) = *mapping;
	added = new_leaf(maps, start, maps->nr_mappings - 1);
	after = new_leaf(maps, end, find(maps, space, end));

	tree = join(maps, added, after);
	tree = join(maps, keep_below(maps, space, start), tree);
	return join(maps, tree, keep_above(maps, space, end));
}

const struct mapping *maps_find(const struct maps *maps, u32 space, u64 address)
{
	const u32 mapping = find(maps, space, address);

	return mapping ? &maps->mappings[mapping] : NULL;
}

void maps_free(struct maps *maps)
{
	free(maps->nodes);
	free(maps->mappings);
}
