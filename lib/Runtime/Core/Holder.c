//===- Holder.c - The thread that is using an instance --------------------===//
//
// One thread at a time holds an instance, and any other is refused. The child
// of a fork may inherit an instance whose holder it lacks. It then takes the
// instance over, and treats the call that was cut short as one that failed.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

enum { NOBODY = 0 };

static bool take_over(latebind_instance *instance, int32_t holder,
                      bool resets_variables) {
  if (!latebind_os_is_lost(holder))
    return false;
  latebind_phase phase = instance->phase;
  if ((phase == LATEBIND_SETTING && !resets_variables) ||
      !atomic_compare_exchange_strong(&instance->holder, &holder,
                                      latebind_os_this_thread()))
    return false;
  if (phase != LATEBIND_SETTING)
    latebind_rt_finish_assignments(instance, phase == LATEBIND_KEEPING);
  else
    for (int32_t i = 0; i < instance->model->program->slot_count; ++i)
      instance->slots[i].is_changed = true;
  return true;
}

LATEBIND_RARE static bool contend(latebind_instance *instance, int32_t holder,
                                  bool resets_variables) {
  if (take_over(instance, holder, resets_variables))
    return true;
  // The message is the holder's to write, so a refusal only disowns it.
  int32_t self = latebind_os_this_thread();
  instance->has_refused = true;
  atomic_compare_exchange_strong(&instance->author, &self, NOBODY);
  return false;
}

bool latebind_rt_hold(latebind_instance *instance, bool resets_variables) {
  int32_t holder = NOBODY;
  return instance &&
         (atomic_compare_exchange_strong(&instance->holder, &holder,
                                         latebind_os_this_thread()) ||
          contend(instance, holder, resets_variables));
}

latebind_status latebind_rt_let_go(latebind_instance *instance,
                                   latebind_status status) {
  if (status)
    instance->author = instance->holder;
  latebind_rt_enter_phase(instance, LATEBIND_UNDOABLE);
  atomic_store_explicit(&instance->holder, NOBODY, memory_order_release);
  return status;
}

void latebind_rt_wait_for_holder(const latebind_instance *instance) {
  for (int32_t holder; (holder = instance->holder) != NOBODY;
       latebind_os_yield())
    if (holder == latebind_os_this_thread() || latebind_os_is_lost(holder))
      return;
}

const char *latebind_rt_explain_refusal(const latebind_instance *instance) {
  int32_t holder = instance->holder;
  if (holder != NOBODY && latebind_os_is_lost(holder) &&
      instance->phase == LATEBIND_SETTING)
    return "this process was forked while another thread was setting the "
           "instance's variables; call reset_variables, or create another";
  if (instance->has_refused && instance->author != latebind_os_this_thread())
    return "the instance was busy with another call; it serves one at a time, "
           "so give each thread its own";
  return NULL;
}
