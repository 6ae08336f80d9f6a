#include "train/plan.h"

#include "base/memory.h"

#include <math.h>

training_plan plan_training(const recipe_config *recipe, size_t samples, int64_t epochs, int64_t steps) {
    training_plan plan = {0};
    double own_epochs[STAGE_COUNT], all_epochs = 0, all_steps = 0;
    int waiting = 0;
    for (int s = 0; s < STAGE_COUNT; s++) {
        plan.stages[s].batch = (int)MIN((size_t)recipe->stage[s].batch, samples);
        plan.stages[s].epoch_steps = recipe->stage[s].epoch_steps ? recipe->stage[s].epoch_steps
                                                                  : (int64_t)samples / plan.stages[s].batch;
        own_epochs[s] = recipe->stages & 1 << s ? recipe->stage[s].epochs : 0;
        all_epochs += own_epochs[s];
        all_steps += own_epochs[s] * (double)plan.stages[s].epoch_steps;
        waiting += own_epochs[s] > 0;
    }
    for (int s = 0; s < STAGE_COUNT; s++) {
        double own_steps = own_epochs[s] * (double)plan.stages[s].epoch_steps;
        int64_t taken = (int64_t)own_steps;
        if (taken && steps >= 0) {
            /* Each stage gets a step if there are enough; if not, the last stages do. */
            waiting--;
            int64_t left = steps - plan.steps, spare = MAX(left - waiting, 0);
            taken = MIN(MAX(llround((double)left * own_steps / all_steps), 1), spare);
            all_steps -= own_steps;
        } else if (taken && epochs >= 0) {
            taken = MAX(llround(own_steps * (double)epochs / all_epochs), epochs > 0);
        }
        plan.stages[s].first = plan.steps;
        plan.stages[s].first_epoch = plan.epochs;
        plan.stages[s].steps = taken;
        plan.steps += taken;
        plan.epochs += (int)divide_up((size_t)taken, (size_t)plan.stages[s].epoch_steps);
    }
    return plan;
}
