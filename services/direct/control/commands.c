#include "services/direct/control/commands.h"

#include "services/direct/control/image.h"
#include "services/direct/control/pick.h"
#include "shared/base/message.h"

static void answer_question(bn_direct_workspaces *workspaces, const Bn__Command *command,
                            bn_call *call, double now_s) {
    bool pick = command->action_case == BN__COMMAND__ACTION_PICK;
    bn_direct_workspace *workspace = bn_direct_workspaces_find(
        workspaces, pick ? command->pick->workspace : command->image->workspace);
    if (workspace) bn_direct_workspace_wake(workspace, now_s);
    if (!workspace)
        bn_answer_error(call, "no scene is being shown yet", true);
    else if (bn_direct_workspace_failure(workspace))
        bn_answer_error(call, bn_direct_workspace_failure(workspace), false);
    else if (pick)
        bn_answer_pick(workspace, command->pick, call);
    else
        bn_answer_image(&workspaces->admission, workspace, command->image, call, now_s);
}

/* A workspace that is unknown shows as such in the next status, so that is no error. */
static bool carry_out(bn_direct_workspaces *workspaces, const Bn__Command *command, double now_s,
                      bn_error *err) {
    bn_direct_workspace *workspace = NULL;
    switch (command->action_case) {
    case BN__COMMAND__ACTION_SHOW:
        return bn_direct_workspaces_show(workspaces, command->show, now_s, err);
    case BN__COMMAND__ACTION_DROP:
        bn_direct_workspaces_drop(workspaces, command->drop, now_s);
        return true;
    case BN__COMMAND__ACTION_AUDIENCE:
        workspace = bn_direct_workspaces_find(workspaces, command->audience->workspace);
        if (workspace) bn_direct_workspace_set_audience(workspace, command->audience, now_s);
        return true;
    case BN__COMMAND__ACTION_WAKE:
        workspace = bn_direct_workspaces_find(workspaces, command->wake);
        if (workspace) bn_direct_workspace_wake(workspace, now_s);
        return true;
    default: return bn_fail(err, "the command asks for nothing");
    }
}

static bool check_key(const Bn__Command *command, bn_error *err) {
    bn_key key = bn_secret_key(bn_secret(), "link");
    return bn_key_matches(&key, command->key.data, command->key.len) ||
           bn_fail(err, "the gateway's secret is wrong: give both the same " BN_SECRET_VARIABLE);
}

bool bn_command_obey(bn_direct_workspaces *workspaces, bn_call *call, double now_s) {
    bn_error err;
    Bn__Command *command = bn_call_unpack(call, &bn__command__descriptor, &err);
    bool trusted = command && check_key(command, &err);
    bool is_question = trusted && (command->action_case == BN__COMMAND__ACTION_PICK ||
                                   command->action_case == BN__COMMAND__ACTION_IMAGE);
    if (is_question) {
        answer_question(workspaces, command, call, now_s);
    } else {
        Bn__Answer answer = BN__ANSWER__INIT;
        if (!trusted || !carry_out(workspaces, command, now_s, &err)) answer.error = err.text;
        answer.has_fatal = answer.fatal = !trusted;
        bn_answer(call, &answer);
    }
    bn_message_free(command);
    return trusted && !is_question;
}
