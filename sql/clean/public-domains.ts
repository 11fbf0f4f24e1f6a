/** Mail providers that anyone can sign up with. An address there says nothing about a company. */
export const PUBLIC_DOMAINS: readonly string[] = `
  gmail.com googlemail.com
  outlook.com outlook.de outlook.es outlook.fr outlook.it outlook.jp msn.com
  hotmail.com hotmail.ca hotmail.co.uk hotmail.de hotmail.es hotmail.fr hotmail.it
  live.com live.ca live.co.uk live.com.au live.de live.fr live.it live.nl
  yahoo.com yahoo.ca yahoo.co.in yahoo.co.jp yahoo.co.uk yahoo.com.au yahoo.com.br yahoo.com.mx
  yahoo.de yahoo.es yahoo.fr yahoo.in yahoo.it ymail.com rocketmail.com aol.com aim.com
  icloud.com me.com mac.com privaterelay.appleid.com
  proton.me protonmail.com protonmail.ch pm.me tuta.com tuta.io tutanota.com
  fastmail.com fastmail.fm hey.com duck.com mozmail.com zohomail.com mail.com email.com mailinator.com
  gmx.com gmx.at gmx.ch gmx.de gmx.net web.de t-online.de freenet.de posteo.de mailbox.org bluewin.ch
  orange.fr wanadoo.fr free.fr laposte.net sfr.fr libero.it virgilio.it ziggo.nl telenet.be
  seznam.cz wp.pl o2.pl onet.pl interia.pl ukr.net mail.ru bk.ru inbox.ru list.ru yandex.com yandex.ru ya.ru
  qq.com foxmail.com 163.com 126.com sina.com naver.com daum.net hanmail.net rediffmail.com
  uol.com.br bol.com.br terra.com.br
  comcast.net verizon.net att.net sbcglobal.net bellsouth.net cox.net charter.net earthlink.net
  btinternet.com sky.com virginmedia.com shaw.ca rogers.com sympatico.ca bigpond.com optusnet.com.au
`
  .trim()
  .split(/\s+/);
