//! `ListGames`, and a game's summary.

use std::time::{Duration, Instant};

use futures::future::join_all;
use prost::Message;
use tianyuan_rules::referee::Seat;
use tianyuan_rules::{Color, Outcome};
use tonic::{Code, Status};

use super::id::GameId;
use super::job::Work;
use super::writer::TICK;
use super::{Games, details};
use crate::convert::known;
use crate::convert::referee::Numbered;
use crate::server::status::CallError;
use crate::store::{Filter, Order, StoreError, Summary};
use crate::{InvalidField, proto};

const LARGEST_PAGE: u32 = 1000;
/// A page ends early at so many bytes, which is well within what a client takes by default.
const PAGE_BYTES: usize = 2 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

impl Games {
    /// A page starts after the key of the last game seen, so new games never shift the pages.
    pub(super) async fn list(
        &self,
        request: proto::ListGamesRequest,
    ) -> Result<proto::ListGamesResponse, Status> {
        let size =
            if request.page_size == 0 { 50 } else { request.page_size.min(LARGEST_PAGE) } as usize;
        let filter = read_filter(&request, size + 1)?;
        self.now()?;
        if filter.needs_listing() {
            self.until_all_are_listed().await?;
        }
        let rows = self.with_listings(|| self.readers.list(filter)).await?;

        let (mut page, mut bytes, mut last) = (proto::ListGamesResponse::default(), 0, [0; 2]);
        for row in rows {
            if page.games.len() == size || bytes > PAGE_BYTES {
                page.next_page_token = format!("{}.{}.{}", request.order, last[0], last[1]);
                break;
            }
            last = filter.order.key(&row);
            let game = summary_message(row);
            bytes += game.encoded_len();
            page.games.push(game);
        }
        Ok(page)
    }

    /// After an upgrade, the writer lists the older games in the background.
    async fn until_all_are_listed(&self) -> Result<(), Status> {
        let start = Instant::now();
        while !self.readers.unlisted().await?.is_empty() {
            if start.elapsed() > LONGEST_WAIT {
                return Err(CallError::Upgrading.into());
            }
            tokio::time::sleep(TICK).await;
        }
        Ok(())
    }

    /// What a query finds, once any older games among them have been listed ahead of their turn.
    pub(super) async fn with_listings<F>(
        &self,
        query: impl Fn() -> F,
    ) -> Result<Vec<Summary>, Status>
    where
        F: Future<Output = Result<Vec<Summary>, StoreError>>,
    {
        let rows = query().await?;
        let unlisted = rows.iter().filter(|row| row.is_unlisted);
        let answers =
            join_all(unlisted.map(|row| self.perform(GameId(row.id), Work::Relist))).await;
        if answers.is_empty() {
            return Ok(rows);
        }
        let is_gone = |status: &Status| matches!(status.code(), Code::NotFound | Code::DataLoss);
        match answers.into_iter().filter_map(Result::err).find(|status| !is_gone(status)) {
            Some(status) => Err(status),
            None => Ok(query().await?),
        }
    }
}

fn read_filter(request: &proto::ListGamesRequest, most: usize) -> Result<Filter<'_>, InvalidField> {
    let proto::ListGamesRequest { player, player_id, external_id, labels, .. } = request;
    for (field, text) in
        [("player", player), ("player_id", player_id), ("external_id", external_id)]
    {
        details::check_text(field, text)?;
    }
    details::check_labels(labels)?;
    if request.awaiting_player && player.is_empty() && player_id.is_empty() {
        return Err(InvalidField::new("awaiting_player", "needs player or player_id"));
    }
    let key = || {
        let key =
            request.page_token.strip_prefix(&format!("{}.", request.order))?.split_once('.')?;
        Some([key.0.parse().ok()?, key.1.parse().ok()?])
    };
    let foreign = || InvalidField::new("page_token", "is not one of ours, for this order");
    let awaited = Color::read_optional("awaiting_color", request.awaiting_color)?;
    Ok(Filter {
        over: request.over,
        player,
        player_id,
        external_id,
        labels,
        awaits_player: request.awaiting_player,
        awaits_black: awaited.map(|color| color == Color::Black),
        changed_since: request.changed_since_unix_millis,
        changed_before: request.changed_before_unix_millis,
        order: match known("order", request.order)? {
            proto::GameOrder::Unspecified => Order::Newest,
            proto::GameOrder::LatestChange => Order::LatestChange,
            proto::GameOrder::EarliestChange => Order::EarliestChange,
        },
        after: (!request.page_token.is_empty()).then(|| key().ok_or_else(foreign)).transpose()?,
        most,
    })
}

pub(super) fn summary_message(row: Summary) -> proto::GameSummary {
    let black = Seat::read("black", row.black as i32).ok();
    let winner = row.result.parse().ok().and_then(Outcome::winner).zip(black);
    let winner =
        winner.map(|(color, black)| if color == Color::Black { black } else { black.other() });
    let awaited = Seat::BOTH.into_iter().filter(|&seat| row.awaited >> seat as usize & 1 == 1);
    let (details, [first_name, second_name]) = (row.details.filter(|it| !it.is_empty()), row.names);
    proto::GameSummary {
        game_id: GameId(row.id).to_string(),
        settings: proto::GameSettings::decode(&row.settings[..]).ok(),
        first_name,
        second_name,
        result: row.result,
        created_unix_seconds: row.created_at / 1000,
        damaged: row.is_damaged,
        details: details.and_then(|details| proto::GameDetails::decode(&details[..]).ok()),
        black: black.map_or(0, Numbered::number),
        winner: winner.map_or(0, Numbered::number),
        ending: row.ending as i32,
        awaited: awaited.map(Numbered::number).collect(),
        changed_unix_millis: row.changed,
    }
}
