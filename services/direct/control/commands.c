#include "services/direct/control/commands.h"

#include "services/direct/control/image.h"
#include "services/direct/control/pick.h"
#include "shared/base/message.h"

static void answer_question(const bn_workspaces *workspaces, const Bn__Command *command,
                            bn_call *call) {
    bool pick = command->action_case == BN__COMMAND__ACTION_PICK;
    const bn_workspace *workspace =
        bn_workspaces_find(workspaces, pick ? command->pick->workspace : command->image->workspace);
    if (!workspace)
        bn_answer_error(call, "no scene is being shown yet", true);
    else if (bn_workspace_failure(workspace))
        bn_answer_error(call, bn_workspace_failure(workspace), false);
    else if (pick)
        bn_answer_pick(workspace, command->pick, call);
    else
        bn_answer_image(workspace, command->image, call);
}

static bool carry_out(bn_workspaces *workspaces, const Bn__Command *command, double now_s,
                      bn_error *err) {
    switch (command->action_case) {
    case BN__COMMAND__ACTION_SHOW: return bn_workspaces_show(workspaces, command->show, now_s, err);
    case BN__COMMAND__ACTION_DROP: bn_workspaces_drop(workspaces, command->drop); return true;
    case BN__COMMAND__ACTION_AUDIENCE:
        bn_frame_streamer_set_audience(&workspaces->streamer, command->audience);
        return true;
    default: return bn_fail(err, "the command asks for nothing");
    }
}

static bool check_key(const Bn__Command *command, bn_error *err) {
    bn_key key = bn_secret_key(bn_secret(), "link");
    return bn_key_matches(&key, command->key.data, command->key.len) ||
           bn_fail(err, "the gateway's secret is wrong: give both the same " BN_SECRET_VARIABLE);
}

bool bn_command_obey(bn_workspaces *workspaces, bn_call *call, double now_s) {
    bn_error err;
    Bn__Command *command = bn_call_unpack(call, &bn__command__descriptor, &err);
    bool ok = command && check_key(command, &err);
    bool is_question = ok && (command->action_case == BN__COMMAND__ACTION_PICK ||
                              command->action_case == BN__COMMAND__ACTION_IMAGE);
    if (is_question)
        answer_question(workspaces, command, call);
    else if (ok && carry_out(workspaces, command, now_s, &err))
        bn_answer(call, &(Bn__Answer)BN__ANSWER__INIT);
    else
        bn_answer_error(call, err.text, false);
    bn_message_free(command);
    return ok && !is_question;
}
