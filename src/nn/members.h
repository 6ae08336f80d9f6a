/* Ensembles: several networks of one definition in one set of weights. */
#ifndef NN_MEMBERS_H
#define NN_MEMBERS_H

#include "nn/graph.h"

/* Members count from 0. "a.b" is "a.member2.b" in the third, and so it stays under "a". */
nn_name nn_in_member(nn_name name, int member);
/* What is built from now on has that member's tensors. */
void nn_graph_enter_member(nn_graph *graph, int member);

#endif
